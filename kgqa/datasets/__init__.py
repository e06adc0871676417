"""The public benchmarks: where they come from, and how their files read. None of their content is shipped."""
