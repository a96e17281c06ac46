"""Arrays in, posterior out. The only files it touches are its compiled programs."""
