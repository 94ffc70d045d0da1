"""The explorer's data, for the report and for the server. Its scripts are in `report/scripts`."""
