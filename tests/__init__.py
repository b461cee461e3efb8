"""A regular package, since two dependencies of iohinspector install a `tests` that would shadow a namespace package."""
