"""Trains small language models on chat JSONL and exports them to GGUF."""
