"""The files of vehicle routing: instances, tables of stops, solutions and itineraries."""
