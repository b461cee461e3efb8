"""The generation loop, and the serialisation of its states."""
