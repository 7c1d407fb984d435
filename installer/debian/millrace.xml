<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-advantage-dictionary">
    <comment>Data dictionary</comment>
    <icon name="millrace"/>
    <glob pattern="*.add"/>
  </mime-type>
</mime-info>
