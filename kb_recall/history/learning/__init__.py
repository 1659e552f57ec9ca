"""Picking the passages of the history that are likeliest to be worth a note. The agent and the person do the rest."""
