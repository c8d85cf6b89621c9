"""Reading what people write: text encodings, YAML with positions, units, brace ranges."""
