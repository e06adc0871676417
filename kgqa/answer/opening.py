# TEMPORARY
from kgqa.loading import open_workspace as open_workspace
