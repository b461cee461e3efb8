"""Lessons: Markdown files whose steps contain live scenes, and claims about their results."""
