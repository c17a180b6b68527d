"""Records where a run spends its time and memory, and writes that as a report and a trace."""
