"""Teaching a workspace: what an owner may say, the corrections that this makes, and keeping them in force."""
