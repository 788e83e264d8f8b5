<allocations>
  <queue name="etl"><weight>4</weight><aclSubmitApps>etl</aclSubmitApps></queue>
  <queue name="adhoc"><queue name="small"/></queue>
</allocations>
