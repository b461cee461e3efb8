"""Turns a Python function that only joins kernels into a native loop that calls the same kernels.

`values` has the placeholders that the function is called with, `tape` records the calls that they reach,
`codegen` emits the machine code that repeats those calls, and `loop` is the interface.
"""
