# Game of Thrones 1x01, 02 and 04-06, as tracks of the StoryGraphs data set.
input: ${oc.env:FACENAMER_DATA,data}/kit/got
truth: ${oc.env:FACENAMER_DATA,data}/kit/truth/got.names.csv
