# The Big Bang Theory 1x01-06, as tracks of the KIT TV data set.
input: ${oc.env:FACENAMER_DATA,data}/kit/bbt
truth: ${oc.env:FACENAMER_DATA,data}/kit/truth/bbt.names.csv
