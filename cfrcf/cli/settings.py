from ..settings import set_where_known  # noqa
