int8 mode
