"""Check an answer that lives in another process, which is not trusted.

The judge sends inputs, by `lending`. Only `plain` data comes back, with `handles` for the answer's
own objects. `link` is the judge's end of the pipe, and `server` is the other.
"""
