"""The loaded album, and how it is filtered, picked from and filed."""
