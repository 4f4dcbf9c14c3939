<?xml version="1.0" encoding="UTF-8"?>
<Actions>
  <Action seq="1" type="JOIN" on="2024-01-08">
    <Customer no="C1" tier="1"><Name>Alder Rowing Club</Name><Address><City>Bergen</City></Address></Customer>
  </Action>
  <Action seq="2" type="JOIN" on="2024-01-15">
    <Customer no="C2" tier="2"><Name>Brückner &amp; Töchter</Name><Address><City>Graz</City></Address></Customer>
  </Action>
  <Action seq="3" type="JOIN" on="2024-02-01">
    <Customer no="C3" tier="1"><Name>Cinder Pottery</Name><Address><City>Cork</City></Address></Customer>
  </Action>
  <Action seq="4" type="CHANGE" on="2024-03-01">
    <Customer no="C1" tier="2"><Name>Alder Rowing Club</Name><Address><City>Bergen</City></Address></Customer>
  </Action>
</Actions>
