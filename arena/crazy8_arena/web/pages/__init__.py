"""The pages that the site and a report share. They read a `Source` and point through `Links`."""
