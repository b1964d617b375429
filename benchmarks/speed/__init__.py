"""amlstats and its peers, timed side by side on freshly generated inputs."""
