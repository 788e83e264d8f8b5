<?xml version="1.0"?>
<allocations>
  <queue name="root">
    <schedulingPolicy>drf</schedulingPolicy>
    <aclSubmitApps> </aclSubmitApps>
    <aclAdministerApps> ops</aclAdministerApps>
    <queue name="default">
      <aclSubmitApps>*</aclSubmitApps>
      <maxResources>20.0%</maxResources>
    </queue>
    <pool name="Sales_EU">
      <weight>3</weight>
      <schedulingMode>drf</schedulingMode>
      <maxResources>55.0% memory, 30.0% cpu</maxResources>
      <aclAdministerApps>maria </aclAdministerApps>
      <queue name="reports">
        <minResources>307200 mb, 100 vcores</minResources>
        <aclSubmitApps>tom sales</aclSubmitApps>
        <maxRunningApps>4</maxRunningApps>
        <schedulingPolicy>fifo</schedulingPolicy>
      </queue>
      <queue name="spare">
        <weight>0</weight>
        <minResources>50%</minResources>
        <maxResources>vcores=20, memory-mb=40960</maxResources>
        <allowPreemptionFrom>false</allowPreemptionFrom>
      </queue>
    </pool>
    <queue name="people" type="parent">
      <weight>0.5</weight>
      <aclSubmitApps> staff</aclSubmitApps>
      <maxChildResources>8 vcores,16384mb</maxChildResources>
    </queue>
    <queue name="sales">
      <aclSubmitApps> sales</aclSubmitApps>
      <maxAMShare>-1.0</maxAMShare>
    </queue>
  </queue>
  <user name="tom"><maxRunningApps>2</maxRunningApps></user>
  <userMaxAppsDefault>20</userMaxAppsDefault>
  <defaultFairSharePreemptionTimeout>60</defaultFairSharePreemptionTimeout>
  <queuePlacementPolicy>
    <rule name="specified"/>
    <rule name="secondaryGroupExistingQueue"/>
    <rule name="nestedUserQueue"><rule name="default" queue="people" create="false"/></rule>
    <rule name="default"/>
  </queuePlacementPolicy>
</allocations>
