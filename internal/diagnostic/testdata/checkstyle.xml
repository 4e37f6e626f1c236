<?xml version="1.0" encoding="ISO-8859-1"?>
<checkstyle version="4.3">
  <file name="src/a.js"><error line="2" column="1" severity="error" message="Use let" source="no-var"/></file>
</checkstyle>
