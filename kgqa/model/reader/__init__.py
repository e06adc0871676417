"""The reader: one small network that turns a question and any schema into sketches, and checks them backwards."""
