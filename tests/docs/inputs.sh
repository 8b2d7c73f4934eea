# shellcheck shell=bash
# Makes the files that the manual's examples name without showing them.

cat >airports.csv <<'END'
iata,name,state,latitude,longitude
OSL,Oslo Gardermoen,,60.19,11.1
SFO,San Francisco International,CA,37.62,-122.37
END
printf 'Date,Country,Rate\n2024-01-01,Norway,10.3\n2024-02-01,Norway,10.5\n' >monthly.csv
printf '16777216,16777471,AU\n16777472,16778239,CN\n' >ip.csv
printf '0.001,5210,5197\n0.01,130.6,124.7\n0.1,5.549,1.976\n' >z82.csv
printf 'density,temperature,energy\n1,10,1\n1,100,10\n10,10,2\n10,100,20\n' >eos.csv

mkdir data
cp airports.csv data
printf 'currency,date,rate\nNOK,2024-01-01,10.3\n' >data/rates.csv
cut -d , -f 1,2 z82.csv >data/attenuation.csv

python - <<'END'
import h5py
import numpy as np

with h5py.File("altitude.h5", "w") as file:
    file["altitude"] = np.array([[0, 9, 255], [4, 5, 6]], np.uint8)
END

(echo x,y,z,By && printf '%s\n' {-1,1},{-1,1},{0,2},0.5) | texeldb pack field.texel - --axes x,y,z
(echo rpm,torque,loss && printf '%s\n' {0..6000..500},{0..1600..100},1) |
    texeldb pack motor.texel - --table motor --axes rpm,torque --edge clamp
printf 'price\n4.5\n8\n' | texeldb pack prices.texel - --table prices --precision f32
