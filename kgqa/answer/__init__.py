"""From a question to an Explanation."""
