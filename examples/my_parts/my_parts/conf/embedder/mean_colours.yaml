_target_: my_parts.embedder.MeanColours
cells: 4
