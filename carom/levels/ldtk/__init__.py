"""The reader of LDtk's projects."""
