_target_: my_parts.loss.SoftMaxMil
temperature: 0.5
