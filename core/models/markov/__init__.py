"""MCTS: a Markov chain over a user's tags, and a model of satisfaction. It is not Monte Carlo tree search.

It keeps no state of its own. Each step reads the site's counts, so it is current after every event.
"""
