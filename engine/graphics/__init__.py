"""Drawing with OpenGL. Importing these modules loads neither arcade nor a GL library."""
