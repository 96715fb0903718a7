# Buffy the Vampire Slayer 5x01-03, as tracks of the KIT TV data set.
input: ${oc.env:FACENAMER_DATA,data}/kit/buffy
truth: ${oc.env:FACENAMER_DATA,data}/kit/truth/buffy.names.csv
