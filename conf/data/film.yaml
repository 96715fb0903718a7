# Tears of Steel, from its video.
input: ${oc.env:FACENAMER_DATA,data}/film/tears_of_steel
truth: ${oc.env:FACENAMER_DATA,data}/film/truth/tears_of_steel.sightings.csv
