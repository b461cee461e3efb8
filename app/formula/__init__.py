"""Formula parsing: `spelling`, `header`, `tokens` and `notation` produce Python syntax for the `compiler`."""
