"""The kinds of check. Each judges one sort of answer, and all are exported by `rtedu.checks`."""
