"""Writing a folder that Hugging Face can host: the live page, or a gallery that needs no server."""
