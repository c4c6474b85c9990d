export { ModelPolicy as ChainPolicy } from "./model.ts";
