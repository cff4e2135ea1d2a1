<scene version="0.6.0">
<default name="n" value="24"/>
<integrator type="volpath"><integer name="maxDepth" value="5"/></integrator>
<medium type="homogeneous" id="smoke"><spectrum name="sigmaT" value="2"/><phase type="hg"><float name="g" value="0.2"/></phase></medium>
<sensor type="thinlens"><string name="focalLength" value="35mm"/><float name="apertureRadius" value="0.01"/>
<transform name="toWorld"><lookat origin="0, 2, 6" target="0, 0, 0" up="0, 1, 0"/></transform>
<film type="hdrfilm"><integer name="width" value="$n"/><integer name="height" value="$n"/><rfilter type="tent"/></film></sensor>
<bsdf type="twosided" id="a"><bsdf type="roughplastic"><boolean name="nonlinear" value="true"/>
<texture type="checkerboard" name="diffuseReflectance"><srgb name="color0" value="#80ff00"/><transform name="toUV"><rotate z="1" angle="20"/></transform></texture></bsdf></bsdf>
<alias id="a" as="b"/>
<shape type="rectangle"><transform name="toWorld"><scale value="3"/><rotate x="1" angle="-90"/></transform><ref id="b"/></shape>
<shape type="shapegroup" id="g">
<shape type="cylinder"><point name="p1" y="1"/><float name="radius" value="0.2"/><bsdf type="mask"><bsdf type="conductor"><string name="material" value="Au"/></bsdf></bsdf></shape>
<shape type="cube"><boolean name="flipNormals" value="true"/><bsdf type="dielectric"><string name="intIOR" value="water"/></bsdf><ref name="interior" id="smoke"/></shape>
</shape>
<shape type="instance"><ref id="g"/><transform name="toWorld"><matrix value="1 0 0 1 0 1 0 1 0 0 1 0 0 0 0 1"/></transform></shape>
<shape type="sphere"><point name="center" value="-2, 2, 0"/><bsdf type="principled"/><emitter type="area"><blackbody name="radiance" temperature="3000K" scale="0.01"/></emitter></shape>
<emitter type="spot"><spectrum name="intensity" value="400:1, 700:2"/></emitter>
<emitter type="constant"><rgb name="radiance" value="0.2"/></emitter>
</scene>
