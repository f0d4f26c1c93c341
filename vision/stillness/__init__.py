"""What moved, what is a hand, and how each die came to lie where it does. No networks run here."""
