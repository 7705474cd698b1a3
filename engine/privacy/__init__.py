"""What is held about people, how their words are recognised, and how long anything is kept."""
