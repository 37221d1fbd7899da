"""The blend that tags and items share: signals nominate and measure candidates, and a fitted ranker weighs them."""
