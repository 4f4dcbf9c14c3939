<?xml version="1.0" encoding="UTF-8"?>
<Actions>
  <Action seq="8" type="CHANGE" on="2024-04-02">
    <Customer no="C1" tier="2"><Name>Alder Boat Club</Name><Address><City>Bergen</City></Address></Customer>
  </Action>
</Actions>
