<?xml version="1.0" encoding="UTF-8"?>
<Actions>
  <Action seq="6" type="CHANGE" on="2024-04-01">
    <Customer no="C2" tier="2"><Name>Brückner &amp; Töchter</Name><Address><City>Linz</City></Address></Customer>
  </Action>
  <Action seq="5" type="CHANGE" on="2024-04-01">
    <Customer no="C2" tier="2"><Name>Brückner &amp; Töchter</Name><Address><City>Lienz</City></Address></Customer>
  </Action>
  <Action seq="7" type="LEAVE" on="2024-04-01">
    <Customer no="C3"/>
  </Action>
</Actions>
