<?xml version="1.0" encoding="utf-16"?>
<checkstyle version="4.3">
  <file name="src/a.js"><error line="2" column="1" severity="error" message="Use let" source="no-var"/></file>
</checkstyle>
