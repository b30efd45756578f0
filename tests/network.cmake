# Servers, playlists and the sealed container.
