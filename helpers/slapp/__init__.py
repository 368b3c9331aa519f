"""Export arrays as SLAPP, the pipeline of the genre article, writes them."""
