"""Evoscope: genetic algorithms on a server, evolving live in the browser."""
