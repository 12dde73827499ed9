"""Virtual tables: only the cells on screen are ever worked out."""
