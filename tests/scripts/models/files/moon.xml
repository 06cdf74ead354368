<mujoco>
  <option gravity="0 0 -1.62"/>
  <worldbody>
    <body name="rock"><joint type="free" damping="1"/><geom size="0.1"/></body>
  </worldbody>
</mujoco>
