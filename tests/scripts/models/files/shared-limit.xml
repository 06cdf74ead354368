<mujoco>
  <worldbody><body><joint name="axle" actuatorfrcrange="-2 2"/><geom size="1"/><site name="rim"/></body></worldbody>
  <actuator><motor name="one" joint="axle"/><motor name="other" joint="axle"/><velocity site="rim"/></actuator>
</mujoco>
