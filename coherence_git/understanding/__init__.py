"""What is known about the code: its surface, its drift, source material and findings."""
