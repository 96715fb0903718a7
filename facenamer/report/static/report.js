// The report carries its pictures inside it.

host.thumbnail = (row) => (run.thumbnails[row] ? `data:image/jpeg;base64,${run.thumbnails[row]}` : null);
startView();
