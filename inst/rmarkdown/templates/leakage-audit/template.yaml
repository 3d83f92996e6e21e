name: Leakage audit
description: Shows a reviewer how the data was resampled, and that the folds do not leak.
create_dir: false
