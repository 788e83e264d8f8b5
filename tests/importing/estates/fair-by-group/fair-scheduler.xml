<allocations>
  <queue name="eng" type="parent">
    <weight>2</weight>
    <aclSubmitApps> eng</aclSubmitApps>
  </queue>
  <queue name="ops">
    <queue name="deploy"><aclAdministerApps>deploy</aclAdministerApps></queue>
    <aclSubmitApps> ops</aclSubmitApps>
  </queue>
  <queueMaxResourcesDefault>60%</queueMaxResourcesDefault>
  <queuePlacementPolicy>
    <rule name="nestedUserQueue"><rule name="primaryGroup" create="false"/></rule>
    <rule name="specified" create="false"/>
    <rule name="default" queue="visitors"/>
  </queuePlacementPolicy>
</allocations>
